type Profile::Site = Struct[{
  port              => Integer,
  heading           => String[1],
  Optional[workers] => Integer[1],
}]
