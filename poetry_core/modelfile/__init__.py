"""A trained model with its vocabulary and its past, and the file that holds them."""
