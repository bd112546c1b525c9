// Nothing is shown until the guide knows how much to show, or a hint would give all away.
document.documentElement.className = "veiled";
