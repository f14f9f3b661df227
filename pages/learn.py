"""Learn: seven lessons, and training a tokenizer."""

from tok.ui import controls, learning, training

controls.heading("Learn", "Seven short lessons, and two ways to train a tokenizer of your own.")
tabs = {"Lessons": learning.lessons, "Train step by step": training.in_steps, "Train at full size": training.full_size}
for tab, draw in zip(controls.lasting_tabs(list(tabs), "learn-tab"), tabs.values(), strict=True):
    if tab.open:
        with tab:
            draw()
