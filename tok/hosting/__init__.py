"""What keeps a server quick for everyone while one visitor does heavy work: other processes, and a memory budget."""
