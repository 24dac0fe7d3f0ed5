"""One reader for each format. A reader takes what it knows out of a record; the rest is `extra`."""
