package croupier;

import croupier.v1.Hello;

/** Changes how a bot is asked, as in {@code new Options().concurrency(64)}. */
public final class Options {
  private final Hello.Builder hello = Hello.newBuilder().setClient("java");

  /** Lets the bot work on this many turns at once, each on a thread of its own. */
  public Options concurrency(int turns) {
    hello.setConcurrency(turns);
    return this;
  }

  /** Asks for each turn's text, which says in words all that the seat knows. */
  public Options text() {
    hello.setWantsText(true);
    return this;
  }

  /** Promises that the bot keeps nothing between turns, which makes long matches faster. */
  public Options stateless() {
    hello.setStateless(true);
    return this;
  }

  Hello hello() {
    return hello.setWantsHistory(Simulator.isStarted).build();
  }
}
