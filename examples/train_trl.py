"""Train a language model to play, with GRPO and TRL's environment interface.

`make test-trl` runs it in a venv of its own. The defaults are a smoke test that fits a CPU.
"""

import argparse
import json
import time
from functools import partial

import torch
from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import supports_tool_calling

from planets_agents.language import Session

RANDOM_MOVE_PENALTY = 1.0
"""For a game in which no move was the model's own, so that it cannot live on those."""

# For a model that cannot call tools. Its reply is begun for it, or a tiny one never names a move.
PLAIN_CHAT = (
    "{% for message in messages %}"
    "<|im_start|>{{ 'user' if message.role == 'tool' else message.role }}\n"
    "{{ 'Action:' if message.role == 'assistant' }}{{ message.content }}"
    "{% for call in message.tool_calls or [] %}{{ call.function | tojson }}{% endfor %}"
    "<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\nAction:{% endif %}"
)
AS_CALL = {"type": "function", "function": {"name": "play", "arguments": {"action": "{content}"}}}
EACH_REPLY_IS_A_CALL = {
    "defaults": {"role": "assistant"},
    "start_anchor": "<|im_start|>assistant\n",
    "fields": {
        "tool_calls": {"close": "<|im_end|>", "content": "text", "transform": [AS_CALL]},
    },
}


class Table:
    """One rollout's game. TRL offers `play` to the model as a tool."""

    def __init__(self, new_session):
        self.session = new_session()

    def reset(self, seed, seat, **_):
        self.session.reset(seed, seat)
        return self.session.prompt

    def play(self, action: str) -> str:
        """Play one of your legal actions.

        Args:
            action: Its name.

        Returns:
            Your next decision, or how the game ended.
        """
        if not self.session.done:
            self.session.reply(str(action))
        return self.session.prompt

    def get_reward(self):
        """A rollout that stops before the end has lost."""
        if not self.session.done:
            self.session.forfeit()
        counts = self.session.counts
        own_moves = counts["decisions"] - counts["random_moves"]
        own_share = own_moves / max(counts["decisions"], 1)
        return self.session.reward - RANDOM_MOVE_PENALTY * (1 - own_share)


def deals(session, count):
    """A row a deal. The rollouts of a row get the same dice, so their rewards compare well."""
    for seed in range(count):
        seat = seed % session.ruleset.players
        session.reset(seed, seat)
        prompt = [{"role": "system", "content": session.system}, {"role": "user", "content": ""}]
        if not session.done:
            yield {"prompt": prompt, "seed": seed, "seat": seat}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--game", default="kuhn_poker")
    parser.add_argument("--rules", type=json.loads, default={}, help="As JSON.")
    parser.add_argument("--opponent", default="random")
    parser.add_argument("--updates", type=int, default=6)
    parser.add_argument("--rollouts", type=int, default=4, help="Of one deal, for each update.")
    parser.add_argument("--decisions", type=int, default=2, help="The most in a rollout.")
    parser.add_argument("--reply-tokens", type=int, default=1, help="A tool call needs 30.")
    parser.add_argument("--rollout-tokens", type=int, default=1024)
    parser.add_argument("--learning-rate", type=float, default=1e-5)
    parser.add_argument("--out", default=time.strftime("runs/trl-%Y%m%d-%H%M%S"))
    parser.add_argument("--show", action="store_true", help="Print and save the rollouts.")
    arguments = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(arguments.model, padding_side="left")
    if not supports_tool_calling(tokenizer):
        if "<|im_start|>" not in (tokenizer.chat_template or ""):
            parser.error("The model needs a chat template that calls tools, or a ChatML one.")
        tokenizer.chat_template, tokenizer.response_template = PLAIN_CHAT, EACH_REPLY_IS_A_CALL

    new_session = partial(
        Session, arguments.game, arguments.opponent, attempts=1, **arguments.rules
    )
    on_gpu = torch.cuda.is_available()
    config = GRPOConfig(
        output_dir=arguments.out,
        max_steps=arguments.updates,
        learning_rate=arguments.learning_rate,
        num_generations=arguments.rollouts,
        per_device_train_batch_size=arguments.rollouts,
        max_tool_calling_iterations=arguments.decisions,
        max_completion_length=arguments.rollout_tokens,
        generation_kwargs={"max_new_tokens": arguments.reply_tokens},
        use_cpu=not on_gpu,
        bf16=on_gpu,
        gradient_checkpointing=on_gpu,
        logging_steps=1,
        log_completions=arguments.show,
    )
    trainer = GRPOTrainer(
        arguments.model,
        args=config,
        train_dataset=Dataset.from_list(list(deals(new_session(), arguments.updates))),
        processing_class=tokenizer,
        environment_factory=partial(Table, new_session),
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
