"""The calls behind the commands. Each joins the layers below it: read, simulate, store, report."""
