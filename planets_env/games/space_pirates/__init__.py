"""Space Pirates, in its simple and its advanced mode."""
