"""The SHACL gates between the phases, one file each."""
