"""What is learnt from the data before training."""
