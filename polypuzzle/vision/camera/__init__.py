"""What shows the perspective and the scale of each picture, and the cameras that follow."""
