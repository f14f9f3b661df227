"""Learn: seven lessons, and training a tokenizer."""

from tok.ui.learn import lesson, trainers
from tok.ui.widgets import controls

controls.heading("Learn", "Seven short lessons, and two ways to train a tokenizer of your own.", names_tokenizer=False)
tabs = {
    "lessons": ("Lessons", lesson.lessons),
    "steps": ("Train step by step", trainers.in_steps),
    "full": ("Train at full size", trainers.full_size),
}
controls.tabs("learn", tabs)
