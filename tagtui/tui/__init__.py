"""The terminal UI. Modules here hold its state; `screens` and `widgets` show it."""
