"""From poems to a trained model."""
