"""What the games' drawings share, and how a drawing becomes pixels. It knows no game."""
