"""Finding past exchanges by meaning: the sentence encoder and its vectors."""
