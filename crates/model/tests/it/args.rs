use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tapline_model::Args;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn they_behave_as_an_ordered_map(
        [first, more, single] in [(); 3].map(|()| vec(("[a-e]", "[0-9]"), 0..6)),
        gone in "[a-e]",
    ) {
        let mut args = Args::from_iter(first.clone());
        let mut map = BTreeMap::from_iter(first);
        args.extend(more.clone());
        map.extend(more);
        for (name, value) in single {
            prop_assert_eq!(args.insert(name.clone(), value.clone()), map.insert(name, value));
        }
        prop_assert_eq!(args.get(&gone), map.get(&gone));
        prop_assert_eq!(args.remove(&gone), map.remove(&gone));

        let stored = serde_json::to_string(&map).unwrap();
        prop_assert_eq!(&serde_json::to_string(&args).unwrap(), &stored);
        prop_assert_eq!(serde_json::from_str::<Args>(&stored).unwrap(), args);
    }
}
