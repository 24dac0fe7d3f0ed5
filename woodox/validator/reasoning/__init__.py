"""Whether an answer contradicts itself or its premises (RCS)."""
