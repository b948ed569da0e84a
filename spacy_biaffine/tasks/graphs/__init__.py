"""Labelled graphs: any number of heads for each word. An edge from ROOT marks a top."""
