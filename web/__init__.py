"""The two local pages: the demo and the operator's dashboard."""
