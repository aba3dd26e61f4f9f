"""`python -m planets_training` is `planets-train`. torchrun starts it this way."""

from planets_training.cli import main

if __name__ == "__main__":
    main()
