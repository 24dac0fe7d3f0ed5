"""From files and folders to traces. `formats/` knows each format."""
