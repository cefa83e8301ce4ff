//! Connects a bot to the referee, and hides the handshake and the batches.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Request, Streaming, client::Grpc, transport::Endpoint};

mod v1 {
    include!("croupier.v1.rs");
}
use v1::{Answer, Answers, Hello, PlayRequest, PlayResponse, play_request, play_response};
pub use v1::{Counter, Event, GameEnd, Move, Pile, Range, Turn, Welcome};

/// How long a ready answer may wait for others to share its message.
const SEND_EVERY: Duration = Duration::from_millis(25);

/// Plays one seat for one match.
pub trait Bot {
    /// The index of one of `turn.moves`.
    fn choose(&mut self, turn: &Turn) -> usize;
    /// Asked when the chosen move has a range. The amount must be within it.
    fn amount(&mut self, _turn: &Turn, _chosen: &Move, range: Range) -> i32 {
        range.least
    }
    /// Hears how a game ended. This runs on the clock.
    fn game_over(&mut self, _end: &GameEnd) {}
}

struct Functions<C, A>(C, A);

impl<C, A> Bot for &RefCell<Functions<C, A>>
where
    C: FnMut(&Turn) -> usize,
    A: FnMut(&Turn, &Move, Range) -> i32,
{
    fn choose(&mut self, turn: &Turn) -> usize {
        self.borrow_mut().0(turn)
    }

    fn amount(&mut self, turn: &Turn, chosen: &Move, range: Range) -> i32 {
        self.borrow_mut().1(turn, chosen, range)
    }
}

/// Plays with one function from a turn to a move's index, until the referee goes away.
pub fn run(choose: impl FnMut(&Turn) -> usize) {
    run_with_amounts(choose, |_, _, range| range.least);
}

/// As `run`, with a function that is asked when the chosen move has a range.
pub fn run_with_amounts(
    choose: impl FnMut(&Turn) -> usize,
    amount: impl FnMut(&Turn, &Move, Range) -> i32,
) {
    let shared = RefCell::new(Functions(choose, amount));
    run_bots(|_| &shared);
}

fn answer(bot: &mut impl Bot, turn: &Turn) -> Answer {
    let index = bot.choose(turn);
    let chosen = turn.moves.get(index);
    Answer {
        turn: turn.id,
        r#move: index.try_into().ok(),
        amount: chosen.and_then(|chosen| Some(bot.amount(turn, chosen, chosen.range?))),
        ..Answer::default()
    }
}

/// Plays with a new bot for each table, until the referee goes away.
pub fn run_bots<B: Bot>(mut new_bot: impl FnMut(&Welcome) -> B) {
    // The stream has a thread of its own, so answers leave while the bot thinks.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("a thread for the stream");
    let (outbox, mut responses, welcome) = runtime.block_on(join()).unwrap_or_else(|error| {
        eprintln!("cannot join the referee: {error}");
        std::process::exit(1)
    });
    let mut tables = HashMap::new();
    while let Ok(Some(response)) = runtime.block_on(responses.message()) {
        let Some(play_response::Body::Batch(batch)) = response.body else {
            continue;
        };
        let mut due = Instant::now() + SEND_EVERY;
        let mark = || eprint!("{}", batch.mark); // It tags what the bot prints.
        for end in &batch.ends {
            mark();
            let bot = tables.entry(end.table.clone());
            bot.or_insert_with(|| new_bot(&welcome)).game_over(end);
            if end.last {
                tables.remove(&end.table);
            }
        }
        let mut ready = Answers::default();
        for (index, turn) in batch.turns.iter().enumerate() {
            mark();
            let bot = tables.entry(turn.table.clone());
            let bot = bot.or_insert_with(|| new_bot(&welcome));
            ready.answers.push(answer(bot, turn));
            if index + 1 == batch.turns.len() || Instant::now() >= due {
                let body = Some(play_request::Body::Answers(std::mem::take(&mut ready)));
                if outbox.send(PlayRequest { body }).is_err() {
                    return;
                }
                due = Instant::now() + SEND_EVERY;
            }
        }
        mark();
    }
}

/// The parameter of this name, or the fallback if the bot was given none.
pub fn param<T: std::str::FromStr>(name: &str, fallback: T) -> T {
    let Ok(text) = std::env::var(format!("CROUPIER_PARAM_{}", name.to_uppercase())) else {
        return fallback;
    };
    let wrong = |_| panic!("the parameter {name} is {text:?}, which is of another type");
    text.parse().unwrap_or_else(wrong)
}

type Joined = (
    UnboundedSender<PlayRequest>,
    Streaming<PlayResponse>,
    Welcome,
);

async fn join() -> Result<Joined, Box<dyn Error>> {
    let unset = "CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`";
    let mut address = std::env::var("CROUPIER_ADDRESS").or(Err(unset))?;
    let token = std::env::var("CROUPIER_TOKEN").or(Err(unset))?;
    if !address.starts_with("unix:") {
        address.insert_str(0, "http://");
    }
    let mut endpoint = Endpoint::from_shared(address)?;
    // Pings notice a connection that has died in silence, as when a laptop sleeps.
    if std::env::var("CROUPIER_KEEPALIVE").as_deref() != Ok("0") {
        endpoint = endpoint
            .http2_keep_alive_interval(Duration::from_secs(10))
            .keep_alive_timeout(Duration::from_secs(20))
            .keep_alive_while_idle(true);
    }
    let channel = endpoint.connect().await?;
    let mut grpc = Grpc::new(channel).max_decoding_message_size(64 << 20);
    grpc.ready().await?;

    let (outbox, requests) = unbounded_channel();
    let client = "rust".into();
    let body = Some(play_request::Body::Hello(Hello { client }));
    outbox.send(PlayRequest { body })?;
    let mut request = Request::new(UnboundedReceiverStream::new(requests));
    let bearer = format!("Bearer {token}").parse()?;
    request.metadata_mut().insert("authorization", bearer);
    let method = "/croupier.v1.Referee/Play".parse()?;
    let codec = tonic_prost::ProstCodec::<PlayRequest, PlayResponse>::default();
    let mut responses = grpc.streaming(request, method, codec).await?.into_inner();
    match responses.message().await?.and_then(|first| first.body) {
        Some(play_response::Body::Welcome(welcome)) => Ok((outbox, responses, welcome)),
        _ => Err("it sent no welcome".into()),
    }
}

impl Turn {
    /// The bot's own cards.
    pub fn hand(&self) -> &[String] {
        self.cards(|pile| pile.name == "hand" && pile.owner == self.seat)
    }

    /// The cards on the table, such as the play to beat.
    pub fn pile(&self) -> &[String] {
        self.cards(|pile| pile.name == "pile")
    }

    fn cards(&self, wanted: impl Fn(&&Pile) -> bool) -> &[String] {
        let found = self.piles.iter().find(wanted);
        found.map_or(&[], |pile| &pile.cards)
    }
}
