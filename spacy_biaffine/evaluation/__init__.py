"""Protocols and analyses over the tasks' scores."""
