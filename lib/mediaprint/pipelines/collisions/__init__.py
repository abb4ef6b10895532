"""How codewords collide as a corpus grows."""
