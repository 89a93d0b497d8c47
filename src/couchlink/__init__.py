"""Couchlink brings Little Fighter 2 and Airfix Dogfighter online."""

__version__ = "0.1.0"
