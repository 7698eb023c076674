"""The macro language: it turns a program into the text that SAS would run."""
