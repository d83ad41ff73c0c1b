# frozen_string_literal: true

# The shim loads its files on need, and a run may be about to replace them with a later release's. So they are read
# now. Ruby asks `load_iseq` for the code of each file that it loads, by whatever means.
Bunraku::Bridge.handle('shim.hold') do
  files = Dir.glob('**/*.rb', base: Bunraku::SHIM).map { |file| "#{Bunraku::SHIM}/#{file}" }
  sources = (files - $LOADED_FEATURES).to_h { |file| [file, File.read(file)] }
  RubyVM::InstructionSequence.define_singleton_method(:load_iseq) do |file|
    compile(sources[file], file, file) if sources.key?(file)
  end
  nil
end
