"""Takes glossary files into what people wrote, and out again."""
