"""What a change leaves behind by mistake: conflict markers, secrets, and uses of removed names."""
