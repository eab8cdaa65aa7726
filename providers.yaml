# A provider is a program that reads a prompt on stdin, works in its current folder and replies
# on stdout. No shell is involved. `{model}` stands for the model in assignment.yaml.
#
#   providers:
#     mine: {argv: [my-agent, --model, "{model}"]}
#
# A study's providers.yaml is laid over the one in your config folder, and that over this one.
format: 1
providers: {}
