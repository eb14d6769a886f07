"""The checks of ``affect-sensing doctor``."""
