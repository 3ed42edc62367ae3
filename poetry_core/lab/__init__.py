"""What a student does with trained models: report on them, or bring a network of their own."""
