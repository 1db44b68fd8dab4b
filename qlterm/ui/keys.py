"""The main screen's keys. The help, the menu of commands and docs/keys.md all come from this list."""

from qlterm.ui.page import Key

KEYS = (
    Key("space", "toggle", "Train", "Train or pause"),
    Key("n", "step", "Step", "One step"),
    Key("e", "episode", "Episode", "One episode"),
    Key("f", "finish", "Finish", "Finish training now"),
    Key("+", "faster", "Faster", "Faster"),
    Key("-", "slower", "Slower", "Slower"),
    Key("p", "playback", "Play", "Playback, and back"),
    Key("r", "restart", "Restart", "Start again"),
    Key("v", "view", "View", "Next view of the grid"),
    Key("d", "drive", "Drive", "Drive with the arrow keys"),
    Key("b", "back", "Go back", "Go back"),
    Key("u", "until", "Until", "Run until…"),
    Key("y", "why", "Why", "Why isn't it learning?"),
    Key("a", "mend", "Mend", "Apply the mend on offer"),
    Key("i", "sweeps", "Solve", "Watch value iteration"),
    Key("w", "world", "World", "Choose a world"),
    Key("t", "tune", "Tune", "Tune method and settings"),
    Key("c", "compare", "Compare", "Compare over many seeds"),
    Key("m", "edit", "Map", "Edit the map"),
    Key("g", "game", "Game", "Play the game"),
    Key("s", "save", "Save", "Save, or export the table"),
    Key("l", "load", "Load", "Load a policy or a table"),
    Key("o", "theme", "Theme", "Dark or light"),
    Key("?", "help", "Help", "Help"),
    Key("q", "quit", "Quit", "Quit"),
)
BY_KEY = {key.key: key for key in KEYS}
BY_KEY |= {"=": BY_KEY["+"], "_": BY_KEY["-"]}  # the same keys, with or without shift
