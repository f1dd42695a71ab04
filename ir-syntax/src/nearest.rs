//! Suggestions for misspelt words.

/// The candidate that `word` most likely misspells. Of equally near ones, the first.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    const LONGEST: usize = 200;
    let limit = (word.len() / 3).clamp(1, 3);
    let word = Some(word.to_lowercase()).filter(|word| word.len() <= LONGEST)?;
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(word.len()) <= limit)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|&(distance, _)| {
            distance <= limit && distance < word.trim_start_matches(['@', '%', '!', '$']).len().max(1)
        })
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
