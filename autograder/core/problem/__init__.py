"""The frozen form of issued work: problems, their steps, text and figures. Standard library only."""
