"""SAP BusinessObjects: .unv universes, and Web Intelligence documents from saved REST replies."""
