//! Recognises a piece of code after a rename, a move or an edit.
