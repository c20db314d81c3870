"""Reading the files that people edit by hand, in whatever form their editor saved them."""
