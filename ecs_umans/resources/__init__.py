"""What a world has only one of. A system asks for each with `world.resource(Class)`."""
