"""Turns results into HTML, and games into the JSON that the browser draws."""
