"""What each figure is: a piece, a frame, a silhouette, or something to leave out."""
