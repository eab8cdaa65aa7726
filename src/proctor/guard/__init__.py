"""The hook that keeps an outside agent from slips. It is no sandbox: `check` is the proof."""
