"""The Python API, which `tagtui` exports."""
