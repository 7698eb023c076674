"""Scripts and stored routines: cut into statements, parsed into blocks, and followed in order."""
