"""How to start an agent, what it may take into the sandbox, and the agents known by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from woodox.settings.outside import ProtocolName

_PROVIDERS = (
    *("OPENAI", "AZURE_OPENAI", "ANTHROPIC", "GEMINI", "OPENROUTER", "MISTRAL", "GROQ", "XAI"),
    *("DEEPSEEK", "DASHSCOPE", "MOONSHOT", "TOGETHER", "TOGETHERAI", "FIREWORKS", "CEREBRAS"),
    *("COHERE", "OLLAMA", "LITELLM", "LLM"),
)
MODEL_KEYS = (*(f"{provider}_*" for provider in _PROVIDERS), "GOOGLE_API_KEY", "AZURE_API_KEY")
"""For an agent that may use any provider's model."""
_MINI_PLUG_IN = Path(__file__).with_name("mini_swe_agent")


@dataclass(frozen=True)
class Home:
    """An agent's own folder. It gets a private one, furnished from the real one."""

    variable: str
    default: str
    settings: Sequence[str]
    """What it may read."""
    login: str | None = None
    """It may write this too: a token that is renewed in a copy would log the user out."""
    beside: Sequence[str] = ()
    """Settings that lie in the user's home unless the variable is set."""


@dataclass(frozen=True)
class Agent:
    name: str
    command: str
    protocol: ProtocolName
    env: Sequence[str] = MODEL_KEYS
    """Patterns for the secret variables that it keeps."""
    paths: Sequence[Path] = ()
    home: Home | None = None
    sets: Mapping[str, str] = field(default_factory=dict)
    package: str | None = None
    """How to install it."""


_CLAUDE_SETTINGS = ("settings.json", "CLAUDE.md", "agents", "commands", "hooks", "rules", "skills")
_CODEX_SETTINGS = ("*config.toml", "AGENTS.md", "prompts", "rules")
_GEMINI_SETTINGS = (
    "settings.json",
    "GEMINI.md",
    ".env",
    "oauth_creds.json",
    "google_accounts.json",
)
_QWEN_SETTINGS = ("settings.json", "QWEN.md", ".env")
_OPENCODE_SETTINGS = ("opencode.json", "opencode.jsonc", "AGENTS.md")
PRESETS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude",
            "claude",
            "claude",
            ("ANTHROPIC_*", "CLAUDE_CODE_*"),
            home=Home(
                "CLAUDE_CONFIG_DIR",
                "~/.claude",
                _CLAUDE_SETTINGS,
                login=".credentials.json",
                beside=(".claude.json",),
            ),
            sets={"DISABLE_AUTOUPDATER": "1"},
            package="npm install -g @anthropic-ai/claude-code",
        ),
        Agent(
            "codex",
            "codex",
            "codex",
            ("OPENAI_*", "CODEX_*"),
            home=Home("CODEX_HOME", "~/.codex", _CODEX_SETTINGS, login="auth.json"),
            package="npm install -g @openai/codex",
        ),
        Agent(
            "gemini",
            "gemini --acp",
            "acp",
            ("GEMINI_*", "GOOGLE_API_KEY"),
            home=Home("GEMINI_CLI_HOME", "~", [f".gemini/{name}" for name in _GEMINI_SETTINGS]),
            package="npm install -g @google/gemini-cli",
        ),
        Agent(
            "qwen",
            "qwen --acp",
            "acp",
            home=Home("QWEN_HOME", "~/.qwen", _QWEN_SETTINGS, login="oauth_creds.json"),
            package="npm install -g @qwen-code/qwen-code",
        ),
        Agent(
            "opencode",
            "opencode acp",
            "acp",
            (*MODEL_KEYS, "OPENCODE_*"),
            paths=[Path(f"~/.config/opencode/{name}") for name in _OPENCODE_SETTINGS],
            home=Home("XDG_DATA_HOME", "~/.local/share", (), login="opencode/auth.json"),
            package="npm install -g opencode-ai",
        ),
        Agent(
            "mini-swe-agent",
            "mini",
            "mini-swe-agent",
            (*MODEL_KEYS, "MSWEA_*"),
            paths=(_MINI_PLUG_IN,),
            home=Home("MSWEA_GLOBAL_CONFIG_DIR", "~/.config/mini-swe-agent", (".env",)),
            sets={
                "PYTHONPATH": str(_MINI_PLUG_IN),
                "MSWEA_CONFIGURED": "1",
                "MSWEA_SILENT_STARTUP": "1",
            },
            package="pipx install mini-swe-agent",
        ),
    )
}
