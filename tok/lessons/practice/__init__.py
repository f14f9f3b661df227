"""Practice, with the pictures of the other pages: feedback on an answer, and a set on paper."""
