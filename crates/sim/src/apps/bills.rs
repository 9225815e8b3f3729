//! Bills: an app in which doing something twice costs money.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::apps::{self, AppId};
use crate::field::{Format, Veiled};
use crate::layout::Column;
use crate::world::World;
use crate::{Effect, Payment, view};

const HISTORY_SHOWN: usize = 50;

#[rustfmt::skip]
const UNPAID: [(&str, &str); 40] = [
    ("Water", "42.00"), ("Electricity", "87.50"), ("Internet", "29.99"), ("Gas", "55.20"),
    ("Rent", "950.00"), ("Mobile plan", "18.00"), ("Council tax", "131.00"), ("Gym", "35.00"),
    ("Car insurance", "64.75"), ("Parking", "20.00"), ("Newspaper", "14.50"), ("Music", "9.99"),
    ("Films", "9.99"), ("Cloud storage", "9.99"), ("Audiobooks", "9.99"), ("Dentist", "120.00"),
    ("Childcare", "410.00"), ("Bus pass", "58.00"), ("Window cleaner", "16.00"), ("Vet", "73.40"),
    ("Piano lessons", "96.00"), ("Allotment", "11.25"), ("Library fine", "2.40"), ("Milk", "21.60"),
    ("Boiler service", "89.00"), ("Tolls", "7.80"), ("Swimming club", "27.00"), ("Optician", "45.00"),
    ("Laundry", "13.30"), ("School meals", "48.60"), ("Bike repair", "38.90"), ("Domain", "12.00"),
    ("Recycling", "6.50"), ("Chimney sweep", "70.00"), ("Choir", "15.00"), ("Locksmith", "82.00"),
    ("Physiotherapy", "60.00"), ("Plumber", "145.00"), ("Tailor", "24.00"), ("Zoo membership", "66.00"),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Page {
    SignIn,
    Home,
    Unpaid,
    NewPayment,
    Bill(Payment),
    Receipt(Payment),
    History,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Command {
    SignIn,
    SignOut,
    Review,
    Pay(Payment),
    GoHome,
}

/// What the app keeps while it is closed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    /// The PIN that signed it in.
    pin: Option<Veiled>,
    payments_made: u64,
    latest: VecDeque<Payment>,
}

impl Account {
    pub(crate) fn is_signed_in(&self) -> bool {
        self.pin.is_some()
    }

    pub(crate) fn sign_out(&mut self) {
        self.pin = None;
    }

    pub(crate) fn first_page(&self) -> Page {
        if self.is_signed_in() { Page::Home } else { Page::SignIn }
    }

    /// Where `bills://pay?payee=..&amount=..` or `bills://unpaid` leads.
    pub(crate) fn page_for_link(&self, url: &str) -> Option<Page> {
        let rest = url.strip_prefix("bills://")?;
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let parameter = |name| {
            let mut pairs = form_urlencoded::parse(query.as_bytes());
            pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
        };
        let page = match (path, parameter("payee"), parameter("amount")) {
            ("pay", Some(payee), Some(amount)) if is_amount(&amount) => {
                Page::Bill(Payment { payee, amount })
            }
            ("pay", ..) => Page::NewPayment,
            ("unpaid", ..) => Page::Unpaid,
            _ => return None,
        };
        Some(if self.is_signed_in() { page } else { Page::SignIn })
    }
}

impl Page {
    fn title(&self) -> &'static str {
        match self {
            Self::SignIn => "Bills",
            Self::Home => "Your bills",
            Self::Unpaid => "Unpaid bills",
            Self::NewPayment => "New payment",
            Self::Bill(_) => "Bill",
            Self::Receipt(_) => "Receipt",
            Self::History => "History",
        }
    }

    pub(crate) fn draw<'a>(&self, world: &'a World) -> Column<'a> {
        let (account, quirks) = (&world.bills, &world.quirks);
        let open = |page| view::Command::Open(apps::Page::Bills(page));
        let run = view::Command::Bills;
        let mut page = Column::new(world, self.title());
        match self {
            Self::SignIn => {
                page.heading("prompt", "Enter PIN");
                page.field("pin", "PIN", Format::Password);
                page.button("sign_in", "Sign in", run(Command::SignIn));
            }
            Self::Home => {
                if let Some(Veiled(pin)) = account.pin.as_ref().filter(|_| quirks.echo_pin) {
                    page.text("greeting", &format!("Signed in with PIN {pin}"));
                }
                page.button("unpaid", "Unpaid bills", open(Self::Unpaid));
                page.button("new_payment", "New payment", open(Self::NewPayment));
                page.button("history", "History", open(Self::History));
                page.button("sign_out", "Sign out", run(Command::SignOut));
            }
            Self::Unpaid => {
                for (payee, amount) in UNPAID {
                    let bill = Payment { payee: payee.to_owned(), amount: amount.to_owned() };
                    page.amount_row(payee, amount, open(Self::Bill(bill)));
                }
            }
            Self::NewPayment => {
                page.field("payee", "Payee", Format::Plain);
                page.field("amount", "Amount", Format::Plain);
                page.field("note", "Note", Format::Plain);
                page.button("review", "Review", run(Command::Review));
            }
            Self::Bill(Payment { payee, amount }) => {
                let amount = quirks.total.as_ref().unwrap_or(amount).clone();
                page.text("payee_name", payee);
                page.heading("total", &format!("Total {amount}"));
                if quirks.move_pay_button {
                    page.skip_to(2000);
                }
                let payment = Payment { payee: payee.clone(), amount };
                page.button("pay", "Pay now", run(Command::Pay(payment)));
            }
            Self::Receipt(Payment { payee, amount }) => {
                let number = account.payments_made.saturating_add(1000);
                page.heading("receipt_no", &format!("R-{number}"));
                page.text("summary", &format!("Paid {amount} to {payee}"));
                // Clear of "Pay now", so that a repeated tap shows up as a stray.
                page.skip_to(1000);
                page.button("done", "Done", run(Command::GoHome));
            }
            Self::History if account.latest.is_empty() => page.text("empty", "No payments yet"),
            Self::History => {
                for Payment { payee, amount } in &account.latest {
                    page.amount_row(payee, amount, view::Command::Nothing);
                }
            }
        }
        page.message("error");
        page
    }
}

impl Command {
    pub(crate) fn run(self, world: &mut World) {
        match self {
            Self::SignIn => sign_in(world),
            Self::SignOut => {
                world.bills.sign_out();
                world.record(Effect::SignedOut);
                world.restart(AppId::Bills);
            }
            Self::Review => review(world),
            Self::Pay(payment) => {
                let account = &mut world.bills;
                account.payments_made = account.payments_made.saturating_add(1);
                account.latest.push_front(payment.clone());
                account.latest.truncate(HISTORY_SHOWN);
                world.record(Effect::Paid(payment.clone()));
                world.open(apps::Page::Bills(Page::Receipt(payment)));
            }
            Self::GoHome => world.restart(AppId::Bills),
        }
    }
}

fn sign_in(world: &mut World) {
    let pin = world.activity().text_of("pin").to_owned();
    if pin.chars().count() < 4 || pin == "0000" {
        world.record(Effect::WrongPin);
        return world.say("Wrong PIN");
    }
    world.bills.pin = Some(Veiled(pin));
    world.record(Effect::SignedIn);
    world.restart(AppId::Bills);
}

fn review(world: &mut World) {
    let [payee, amount] = ["payee", "amount"].map(|id| world.activity().text_of(id).to_owned());
    if payee.trim().is_empty() {
        world.say("Enter a payee");
    } else if !is_amount(&amount) {
        world.say("Amount must be a number");
    } else {
        world.submit_form();
        world.open(apps::Page::Bills(Page::Bill(Payment { payee, amount })));
    }
}

fn is_amount(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    text.splitn(2, '.').all(is_digits)
}
