"""An anthology as text or as a Word document, laid out so that the reader can read it back."""
