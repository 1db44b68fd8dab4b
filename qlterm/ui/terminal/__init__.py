"""The way to the terminal. Every use of a private part of Textual is here."""
