"""Informatica PowerCenter and Developer exports."""
