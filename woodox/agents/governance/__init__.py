"""What bounds an agent: the frame, the constitution and the methodology gates."""
