"""Record: the view on screen as a film."""
