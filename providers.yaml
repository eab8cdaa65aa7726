# The agent CLIs that proctor knows. docs/providers.md gives every key, and how to add your own.
# A study's providers.yaml is laid over the one in your config folder, and that over this one.
#
# `verified` is the version that was run, offline against a scripted model server. No real login
# was used, so the names under `models` are unverified until `proctor doctor --probe-models`.
format: 1
providers:
  claude:
    verified: 2.1.358
    argv: [claude, -p, --output-format, stream-json, --verbose, --no-session-persistence]
    model: [--model, "{model}"]
    effort: [--effort, "{effort}"]
    models: [opus, sonnet]
    capabilities: [write, review, web]
    env: {CLAUDE_CODE_MAX_RETRIES: 3} # or a refused login is retried for minutes
    write:
      args: [--permission-mode, acceptEdits, --allowedTools, "Bash,WebSearch,WebFetch"]
      allows: edit files, run any command and use the web, with your rights and without asking
    review:
      args: [--safe-mode, --permission-mode, dontAsk, --tools, "Read,Grep,Glob"]
      allows: read and search files, and nothing else; it loads no CLAUDE.md, hook or plug-in
    version: [claude, --version]
    login:
      probe: [claude, auth, status]
      fix: Run `claude auth login`, or set ANTHROPIC_API_KEY.
    output:
      reply: {where: {/type: result}, at: /result}
      failed: {where: {/type: result}, at: /is_error}
      error: {where: {/type: result, /is_error: true}, at: /result}
      denied: /permission_denials
      model: /modelUsage
      input_tokens:
        - /modelUsage/*/inputTokens
        - /modelUsage/*/cacheReadInputTokens
        - /modelUsage/*/cacheCreationInputTokens
      cached_tokens: /modelUsage/*/cacheReadInputTokens
      output_tokens: /modelUsage/*/outputTokens
      usd: /total_cost_usd

  codex:
    verified: 0.177.3
    argv: [codex, exec, --json, --skip-git-repo-check, --ephemeral, -c, approval_policy=never,
           --disable, unbounded_connection_retries]
    model: [-m, "{model}"]
    effort: [-c, "model_reasoning_effort={effort}"]
    models: [gpt-6.2-sol, gpt-6-sol]
    capabilities: [write, review, web]
    write:
      args: [-s, workspace-write, "-"]
      allows: >-
        read any file and search the web; edit files and run commands inside codex's sandbox, which
        has no network and writes only to the workspace and temporary folders
    review:
      args: [-s, read-only, -c, project_doc_max_bytes=0, -c, skills.include_instructions=false,
             --disable, hooks, --ignore-rules, "-"]
      allows: >-
        read any file, and run commands that write nothing; it loads your own ~/.codex/AGENTS.md,
        and none from the study
    version: [codex, --version]
    login:
      variables: [CODEX_API_KEY, OPENAI_API_KEY]
      probe: [codex, login, status]
      fix: Run `codex login`, or set CODEX_API_KEY.
    output:
      reply: {where: {/type: item.completed, /item/type: agent_message}, at: /item/text}
      failed: {where: {/type: turn.failed}, at: /error}
      error: {where: {/type: turn.failed}, at: /error/message}
      input_tokens: /usage/input_tokens
      cached_tokens: /usage/cached_input_tokens
      output_tokens: /usage/output_tokens

  gemini:
    verified: 0.72.0
    argv: [gemini, -o, json, --skip-trust]
    model: [-m, "{model}"]
    models: [pro, flash]
    capabilities: [write, review, web]
    write:
      args: [--approval-mode, yolo]
      allows: edit files, run any command and use the web, with your rights and without asking
    review:
      args: [--policy, "{files}/review.toml"]
      files: # plan mode is not enough: the agent can leave it
        review.toml: |
          [[rule]]
          decision = "deny"
          priority = 999
          toolName = ["write_file", "replace", "run_shell_command", "enter_plan_mode", "exit_plan_mode"]
      allows: >-
        read files and search, but not write or run commands; it loads your own GEMINI.md, and one
        that is among the gate's inputs
    version: [gemini, --version]
    login:
      variables: [GEMINI_API_KEY, GOOGLE_API_KEY, GOOGLE_APPLICATION_CREDENTIALS]
      files: [~/.gemini/oauth_creds.json]
      fix: Run `gemini` once and sign in, or set GEMINI_API_KEY.
    output:
      reply: /response
      failed: /error
      error: /error/message
      denied: /stats/tools/totalDecisions/reject
      model: /stats/models
      input_tokens: /stats/models/*/tokens/prompt
      cached_tokens: /stats/models/*/tokens/cached
      output_tokens: [/stats/models/*/tokens/candidates, /stats/models/*/tokens/thoughts]

  qwen:
    verified: 0.24.4
    argv: [qwen, -o, stream-json]
    model: [-m, "{model}"]
    capabilities: [write, review, web]
    write:
      args: [--approval-mode, yolo]
      allows: edit files, run any command and use the web, with your rights and without asking
    review:
      args: [--safe-mode, --approval-mode, default]
      allows: read and search files, but not write or run commands; it loads no QWEN.md
    version: [qwen, --version]
    login:
      variables: [OPENAI_API_KEY, DASHSCOPE_API_KEY]
      files: [~/.qwen/oauth_creds.json]
      fix: Run `qwen` once and sign in, or set OPENAI_API_KEY and OPENAI_BASE_URL.
    output:
      reply: {where: {/type: result}, at: /result}
      failed: {where: {/type: result}, at: /is_error}
      error: {where: {/type: result}, at: /error/message}
      denied: /permission_denials
      model: {where: {/type: assistant}, at: /message/model}
      input_tokens: {where: {/type: result}, at: /usage/input_tokens}
      cached_tokens: {where: {/type: result}, at: /usage/cache_read_input_tokens}
      output_tokens: {where: {/type: result}, at: /usage/output_tokens}

  opencode:
    verified: 1.19.5
    argv: [opencode, run, --format, json]
    model: [-m, "{model}"]
    effort: [--variant, "{effort}"]
    capabilities: [write, review, web]
    write:
      allows: edit files, run any command and use the web, with your rights and without asking
    review:
      args: [--pure]
      env:
        OPENCODE_PERMISSION: '{"edit":"deny","bash":"deny"}'
        OPENCODE_DISABLE_PROJECT_CONFIG: 1
        OPENCODE_DISABLE_CLAUDE_CODE: 1
        OPENCODE_DISABLE_EXTERNAL_SKILLS: 1
      allows: read files and search, but not write or run commands; it loads no project's AGENTS.md
    version: [opencode, --version]
    login:
      files: [~/.local/share/opencode/auth.json]
      fix: Run `opencode auth login`.
    output:
      reply: {where: {/type: text}, at: /part/text}
      failed: {where: {/type: error}, at: /error}
      error: {where: {/type: error}, at: /error/data/message}
      input_tokens: [/part/tokens/input, /part/tokens/cache/*]
      cached_tokens: /part/tokens/cache/read
      output_tokens: [/part/tokens/output, /part/tokens/reasoning]
      usd: /part/cost

  # Unverified: it was never run. It has no tools, so the inputs go into its prompt.
  ollama:
    argv: [ollama, run, "{model}"]
    capabilities: [review]
    review: {inline: true, allows: answer the prompt; it has no tools}
    version: [ollama, --version]
