"""Crimes, wanted levels, the police and gangs. It imports `dispatch` and what that imports."""
