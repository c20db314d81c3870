"""Pictures and their descriptions, behind `renderer`. Nothing here is given a layout."""
